package team;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.candidates.UnavailableException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A store that the rig does not know: a server that keeps the names of held locks in its memory. */
public class NameServer implements Store {

    /** Runs without the rig's classes, so it is no {@link Store} itself. */
    public static final class Main {
        public static void main(String[] arguments) throws IOException {
            Set<String> held = new HashSet<>();
            try (ServerSocket listener = new ServerSocket(Integer.parseInt(arguments[0]), 50, InetAddress.getByName(arguments[1]))) {
                while (true) {
                    try (Socket client = listener.accept()) {
                        String line = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).readLine();
                        if (line != null) {
                            String name = line.substring("take ".length());
                            client.getOutputStream().write((line.startsWith("take") ? held.add(name) : held.remove(name)) ? 'y' : 'n');
                        }
                    }
                }
            }
        }
    }

    static CandidateClient connect(Settings settings) {
        int port = Integer.parseInt(settings.addresses().get(0).split(":")[1]);
        return new CandidateClient() {
            @Override
            public CandidateLock lock(String name) {
                return wait -> {
                    long end = System.nanoTime() + wait.toNanos();
                    while (!call("take " + name)) {
                        if (System.nanoTime() - end >= 0) {
                            return Optional.empty();
                        }
                        Thread.sleep(10);
                    }
                    return Optional.of(() -> call("free " + name) ? Hold.Release.DONE : Hold.Release.LOSS_REPORTED);
                };
            }

            private boolean call(String request) {
                try {
                    return ask(port, request);
                } catch (IOException e) {
                    throw new UnavailableException(e);
                }
            }

            @Override
            public void close() {}
        };
    }

    private static boolean ask(int port, String request) throws IOException {
        try (Socket socket = new Socket(HOST, port)) {
            socket.getOutputStream().write((request + "\n").getBytes(UTF_8));
            return socket.getInputStream().read() == 'y';
        }
    }

    @Override
    public String name() {
        return "NameServer";
    }

    @Override
    public String version() throws IOException {
        return "1.2";
    }

    @Override
    public String durability() {
        return "Nothing.";
    }

    @Override
    public List<String> prepare(Node node, List<Node> all) {
        Path jar = Path.of(URI.create(
                NameServer.class.getProtectionDomain().getCodeSource().getLocation().toString()));
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return List.of(java.toString(), "-cp", jar.toString(), Main.class.getName(), "" + node.port(), HOST);
    }

    @Override
    public Role role(Node node) throws IOException {
        ask(node.port(), "free nothing");
        return Role.LEADER;
    }
}

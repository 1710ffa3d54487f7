package com.example.tickets;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Fifty buyers rush for twenty seats. It exits with 0 only if each seat was sold exactly once. */
@SpringBootApplication
public class TicketsApplication {
    private static final int BUYERS = 50;
    private static final int SEATS = 20;

    public static void main(String[] args) {
        SpringApplication.run(TicketsApplication.class, args).close();
    }

    @Bean
    ApplicationRunner rush(BoxOffice office, JdbcClient sql) {
        return arguments -> {
            int served = sellToAll(office);
            List<Integer> seats = sql.sql("select seat from ticket order by seat")
                    .query(Integer.class)
                    .list();
            if (served != SEATS
                    || !seats.equals(IntStream.rangeClosed(1, SEATS).boxed().toList())) {
                throw new IllegalStateException(served + " buyers were given the seats " + seats);
            }
            System.out.println(BUYERS + " buyers, " + served + " seats sold, each once.");
        };
    }

    private static int sellToAll(BoxOffice office) throws Exception {
        List<Callable<Boolean>> buyers = IntStream.range(0, BUYERS)
                .<Callable<Boolean>>mapToObj(n -> () -> office.sell(1, "buyer " + n))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            int served = 0;
            for (Future<Boolean> sale : threads.invokeAll(buyers)) {
                served += sale.get() ? 1 : 0;
            }
            return served;
        } finally {
            threads.shutdown();
        }
    }
}

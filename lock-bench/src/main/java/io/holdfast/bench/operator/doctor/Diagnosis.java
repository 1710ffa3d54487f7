package io.holdfast.bench.operator.doctor;

import io.holdfast.bench.operator.Json;
import io.holdfast.bench.operator.doctor.Verdict.Status;
import io.holdfast.bench.operator.redis.Server;
import io.holdfast.bench.operator.redis.Target;
import io.holdfast.bench.report.Plain;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The doctor's findings. Servers with the same one share an entry. */
public final class Diagnosis {
    private static final String ROW = "%-9s%-14s%s%n";

    private record Entry(String check, Verdict verdict) {}

    private final Target target;
    private final Map<Entry, List<String>> entries = new LinkedHashMap<>();

    Diagnosis(Target target) {
        this.target = target;
    }

    void add(String check, Verdict verdict, List<Server> servers) {
        entries.computeIfAbsent(new Entry(check, verdict), first -> new ArrayList<>())
                .addAll(servers.stream().map(Server::address).toList());
    }

    public boolean hasFailures() {
        return count(Status.FAIL) > 0;
    }

    public boolean hasWarnings() {
        return count(Status.WARN) > 0;
    }

    public boolean isComplete() {
        return count(Status.UNKNOWN) == 0;
    }

    public void printTo(PrintWriter out) {
        entries.forEach((entry, servers) -> {
            out.printf(ROW, entry.verdict.status(), entry.check, Plain.line(entry.verdict.finding()));
            out.printf(ROW, "", "", Plain.line("On " + String.join(", ", servers)));
            if (!entry.verdict.advice().isEmpty()) {
                out.printf(ROW, "", "", Plain.line("To do: " + entry.verdict.advice()));
            }
        });
        out.println();
        out.println("Failed: " + count(Status.FAIL) + ". Warnings: " + count(Status.WARN) + ". Not checked: "
                + count(Status.UNKNOWN) + ". Passed: " + count(Status.OK) + ".");
    }

    public Json toJson() {
        List<Json> findings = new ArrayList<>();
        entries.forEach((entry, servers) -> findings.add(new Json()
                .with("check", entry.check)
                .with("status", entry.verdict.status().name().toLowerCase(Locale.ROOT))
                .with("servers", servers)
                .with("finding", entry.verdict.finding())
                .with("advice", entry.verdict.advice().isEmpty() ? null : entry.verdict.advice())));
        return Json.document()
                .with("topology", target.kindName())
                .with("prefix", target.prefix())
                .with("complete", isComplete())
                .with("findings", findings);
    }

    private long count(Status status) {
        return entries.keySet().stream()
                .filter(entry -> entry.verdict.status() == status)
                .count();
    }
}

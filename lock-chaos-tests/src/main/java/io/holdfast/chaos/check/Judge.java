package io.holdfast.chaos.check;

import io.holdfast.chaos.check.RecoveryChecker.Recovery;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs every checker over a history and gives the verdict. Events may come in any order and from several files. It
 * keeps one small object per acquire call, and takes O(n log n) time.
 */
public final class Judge {
    private final Map<String, LockTimeline> locks = new HashMap<>();
    private final NavigableSet<Long> faults = new TreeSet<>();
    private final Map<String, NavigableMap<Long, Boolean>> pauses = new HashMap<>();
    private final Findings findings = new Findings();
    private long acquisitions;
    private long writes;
    private long lastEvent = Long.MIN_VALUE;
    private boolean ended;
    private @Nullable String aborted;
    private @Nullable String missed;

    private Judge() {}

    /** Judges the files of one run, such as one from each process, as one history. */
    public static Judgement files(List<Path> files) throws IOException {
        Judge judge = new Judge();
        for (Path file : files) {
            History.read(file, judge::add);
        }
        return judge.decide();
    }

    public static Judgement events(Iterable<Event> events) {
        Judge judge = new Judge();
        events.forEach(judge::add);
        return judge.decide();
    }

    private void add(Event event) {
        lastEvent = Math.max(lastEvent, event.at());
        switch (event.type()) {
            case FAULT -> faults.add(event.at());
            case HEALED, CONFIGURED, PROBED -> {}
            case PAUSED, RESUMED ->
                pauses.computeIfAbsent(event.actor(), actor -> new TreeMap<>())
                        .put(event.at(), event.type() == Event.Type.PAUSED);
            case END -> ended = true;
            case MISSED -> missed = event.note();
            case ABORTED -> aborted = event.note();
            case MUST_FREE, MUST_SERVE -> timeline(event).addDeadline(event);
            case WROTE -> {
                writes++;
                LostUpdateChecker.check(event, findings);
            }
            case FENCED -> {
                LostUpdateChecker.check(event, findings);
                timeline(event).addToCall(event);
            }

            case SELF_BLOCKED -> {
                findings.add(Anomaly.SELF_DEADLOCK, event.at(), () -> event.actor() + " was kept out by its own hold");
                timeline(event).addToCall(event);
            }
            default -> {
                acquisitions += event.type() == Event.Type.ACQUIRED ? 1 : 0;
                timeline(event).addToCall(event);
            }
        }
    }

    private LockTimeline timeline(Event event) {
        return locks.computeIfAbsent(event.lock(), name -> new LockTimeline());
    }

    private Judgement decide() {
        locks.values().stream()
                .flatMap(LockTimeline::allCalls)
                .filter(call -> call.refused)
                .forEach(call -> call.pauses = pauses.getOrDefault(call.actor, call.pauses));
        RecoveryChecker recoveries = new RecoveryChecker(findings, lastEvent);
        for (LockTimeline lock : locks.values()) {
            List<Call> plain = lock.plainCalls();
            List<Overlap> overlaps = Overlap.findAll(plain, plain);
            overlaps.forEach(overlap -> overlap.report(findings));
            ForeignReleaseChecker.check(lock, overlaps, faults, findings);
            TokenOrderChecker.check(plain, plain, findings);
            recoveries.check(lock);
        }
        ConflictChecker.check(locks, findings);
        LossNotice notice = locks.values().stream()
                .flatMap(LossNotice::findAll)
                .max(LossNotice.BY_LATENESS)
                .orElse(null);
        Recovery recovery = recoveries.slowest();
        List<Finding> found = findings.worstFirst();
        Finding worst = found.isEmpty() ? null : found.get(0);
        String whyUnknown = whyUnknown(recoveries.untested());

        ChaosVerdict verdict =
                worst == null ? ChaosVerdict.SAFE : worst.anomaly().verdict();
        // Damage counts even in an incomplete run. Any milder verdict claims that nothing worse happened, so it needs a
        // complete run.
        if (whyUnknown != null && verdict != ChaosVerdict.BROKEN) {
            verdict = ChaosVerdict.UNKNOWN;
        }
        String evidence = whyUnknown != null && verdict == ChaosVerdict.UNKNOWN
                ? whyUnknown
                : evidence(found, recoveries, notice);
        // Two holders need no fault to count. Every other verdict would be about a fault that did not happen.
        if (missed != null && found.stream().noneMatch(finding -> finding.anomaly() == Anomaly.OVERLAP)) {
            verdict = ChaosVerdict.NOT_APPLICABLE;
            evidence = "the fault did not reach its store: " + missed;
            worst = null;
        }
        return new Judgement(
                verdict,
                worst == null || verdict == ChaosVerdict.UNKNOWN
                        ? null
                        : worst.anomaly().criterion(),
                evidence,
                found,
                acquisitions,
                writes,
                recovery == null ? null : recovery.nanos() / 1_000_000,
                notice == null ? null : notice.lateBy() / 1_000_000,
                ended && aborted == null);
    }

    private @Nullable String whyUnknown(@Nullable String untestedDeadline) {
        if (aborted != null) {
            return aborted;
        }
        if (!ended) {
            return "the history stops before the run's end";
        }
        if (acquisitions == 0) {
            return "no acquisition succeeded";
        }
        return untestedDeadline == null ? null : "nobody kept asking for the lock after " + untestedDeadline;
    }

    private String evidence(List<Finding> found, RecoveryChecker recoveries, @Nullable LossNotice notice) {
        List<String> parts = new ArrayList<>();
        Anomaly worst = found.isEmpty() ? null : found.get(0).anomaly();
        for (Finding finding : found.subList(0, Math.min(2, found.size()))) {
            // A stuck lock always causes an outage too, which is not worth listing.
            if (worst != Anomaly.STUCK || finding.anomaly() != Anomaly.OUTAGE) {
                parts.add(finding.evidence() + (finding.count() > 1 ? " (" + finding.count() + " cases)" : ""));
            }
        }
        Recovery slowest = recoveries.slowest();
        Recovery latest = recoveries.latest();
        if (found.isEmpty()) {
            parts.add(acquisitions + (acquisitions == 1 ? " hold" : " holds") + ", no overlap");
            if (slowest != null) {
                parts.add(slowest.describe());
            }
        } else if (worst == Anomaly.OUTAGE && latest != null && addsTo(found.get(0), latest)) {
            parts.add(latest.describe());
        }
        if (notice != null) {
            parts.add(notice.describe());
        }
        return String.join("; ", parts);
    }

    /** Whether the recovery tells how an outage ended, and the outage's own evidence does not. */
    private static boolean addsTo(Finding outage, Recovery recovery) {
        return recovery.inTime()
                && recovery.since() >= outage.at()
                && !outage.evidence().startsWith(recovery.describe());
    }
}

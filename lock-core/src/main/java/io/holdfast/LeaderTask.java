package io.holdfast;

/** The work of the leader of a {@link LeaderElection}. */
@FunctionalInterface
public interface LeaderTask {
    /**
     * Works until the thread is interrupted, which means that this instance no longer leads or is stopping. To return or throw is to resign.
     * The lock belongs to this thread, which re-enters it with the term's token.
     *
     * @param leadership the election's lock, with this term's fencing token. The election closes it
     */
    void lead(LockHandle leadership) throws Exception;
}

package io.meerkat.messages;

/**
 * A service's word that something is wrong with it, which deciders raise as one of Meerkat's own alarms. It holds only for
 * a time, and is said again while the trouble lasts, so that the alarm of a process that has died clears by itself.
 *
 * @param reporter unique to one life of one process. An alarm is active while the word of any reporter holds.
 * @param key tells the alarms of one kind apart
 * @param millis for how long it holds, in place of what the reporter said before; 0 says that the trouble is over
 */
public record Trouble(String reporter, Kind kind, String key, String message, long millis) implements LogRecord {
    /** The log holds the names, so they must not change. Each is also a kind of the engine's own alarms. */
    public enum Kind {
        ACTION_FAILED,
        ACTION_RETRYING,
        FINALLY_FAILING,
        SINK_STUCK,
        DISK_FULL,
        DATABASE_REBUILT
    }
}

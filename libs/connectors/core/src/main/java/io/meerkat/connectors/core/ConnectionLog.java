package io.meerkat.connectors.core;

import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Logs when a connection comes and goes, at a limited rate, so that one which flaps cannot fill the log. Not thread-safe. */
public final class ConnectionLog {
    private final Logger log;
    private final String subject;
    private final LogLimit limit;
    private boolean loggedConnected;
    private @Nullable String loggedProblem;

    /** {@code subject} starts each line, such as "Input 'barn'". */
    public ConnectionLog(Logger log, String subject, Host host) {
        this.log = log;
        this.subject = subject;
        this.limit = LogLimit.forConnection(host);
    }

    /** A change that is over the limit is logged by a later report, if it still holds then. */
    public void report(boolean connected, @Nullable String problem) {
        // What is wrong with a connection that works, such as a count of dropped messages, may change at every report.
        boolean newProblem = problem != null && (connected ? loggedProblem == null : !problem.equals(loggedProblem));
        if (connected && !loggedConnected && limit.allows()) {
            log.info("{} is connected", subject);
            loggedConnected = true;
            loggedProblem = null;
        } else if (newProblem && limit.allows()) {
            log.warn("{}: {}", subject, problem);
            loggedConnected = connected;
            loggedProblem = problem;
        }
    }
}

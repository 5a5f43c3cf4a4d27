package io.meerkat.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BodyBudgetTest {
    private static final long MIB = 1 << 20;
    private static final Duration FOREVER = Duration.ofHours(1);

    private final BodyBudget budget = new BodyBudget(60 * MIB, FOREVER);

    @Test
    void requestsInProgressShareOneBudget() {
        var first = holding(budget, 60);

        assertThatThrownBy(() -> budget.open().take(1))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("60 MiB");
        first.release();
        holding(budget, 60);
    }

    @Test
    void aRequestWaitsForTheRoomOfOneThatWasRefused() throws Exception {
        var refused = holding(budget, 30);
        var other = holding(budget, 30);
        assertRefused(refused);

        var growth = new FutureTask<>(() -> other.take(30 * MIB), "taken");
        var thread = new Thread(growth);
        thread.start();
        await().until(() -> thread.getState() == Thread.State.TIMED_WAITING || growth.isDone());
        assertThat(growth).isNotDone();

        refused.release();
        assertThat(growth.get()).isEqualTo("taken");
        assertRefused(budget.open());
    }

    @Test
    void aRequestDoesNotWaitForRoomThatWouldNotBeEnough() {
        var refused = holding(budget, 10);
        holding(budget, 50);
        assertRefused(refused);

        assertThatThrownBy(() -> budget.open().take(11 * MIB)).isInstanceOf(ApiException.class);
    }

    @Test
    void aRefusedRequestThatStallsHoldsNobodyUpForGood() {
        var impatient = new BodyBudget(60 * MIB, Duration.ofMillis(20));
        assertRefused(holding(impatient, 60));

        assertRefused(impatient.open());
    }

    @Test
    void ofRequestsThatReachTheLimitTogetherOneIsTaken() throws Exception {
        var full = new CyclicBarrier(3);
        Callable<Boolean> upload = () -> {
            var claim = holding(budget, 20);
            try {
                full.await();
                for (int i = 0; i < 25; i++) {
                    claim.take(MIB);
                }
                return true;
            } catch (ApiException e) {
                // Its answer takes a moment, in which the others reach the limit too.
                Thread.sleep(5);
                return false;
            } finally {
                claim.release();
            }
        };

        ExecutorService threads = Executors.newFixedThreadPool(3);
        try {
            for (int round = 0; round < 20; round++) {
                boolean taken = false;
                for (Future<Boolean> result : threads.invokeAll(List.of(upload, upload, upload))) {
                    taken |= result.get();
                }
                assertThat(taken).isTrue();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static BodyBudget.Claim holding(BodyBudget budget, long mebibytes) {
        var claim = budget.open();
        claim.take(mebibytes * MIB);
        return claim;
    }

    private static void assertRefused(BodyBudget.Claim claim) {
        assertThatThrownBy(() -> claim.take(1)).isInstanceOf(ApiException.class);
    }
}

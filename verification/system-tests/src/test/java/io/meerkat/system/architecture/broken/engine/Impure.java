package io.meerkat.system.architecture.broken.engine;

import com.rabbitmq.client.Channel;
import io.meerkat.bus.Bus;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;

/** Each method does one thing that the core must not. */
interface Impure {
    ApplicationContext spring();

    Channel rabbit();

    Bus bus();

    default long millis() {
        return System.currentTimeMillis();
    }

    default LocalDate today() {
        return LocalDate.now(ZoneOffset.UTC);
    }

    default Supplier<Instant> clockByReference() {
        return Instant::now;
    }

    default ZoneId localZone() {
        return ZoneId.systemDefault();
    }

    default Random unseeded() {
        return new Random();
    }

    default UUID uuid() {
        return UUID.randomUUID();
    }

    default List<Integer> shuffled() {
        var numbers = new ArrayList<>(List.of(1, 2));
        Collections.shuffle(numbers);
        return numbers;
    }

    default Thread thread() {
        return Thread.currentThread();
    }

    default CompletableFuture<Integer> future() {
        return CompletableFuture.supplyAsync(() -> 1);
    }

    default long parallel() {
        return List.of(1, 2).parallelStream().distinct().count();
    }
}

package io.meerkat.system.architecture.broken.replication;

import io.meerkat.system.architecture.broken.decider.Decider;
import java.lang.reflect.Field;
import org.h2.engine.SessionLocal;

/** A library that sees a service, and the insides of other libraries. */
interface Library {
    Decider fromLibrary();

    default Field reflection() throws NoSuchFieldException {
        return Thread.class.getDeclaredField("name");
    }

    SessionLocal databaseInsides();
}

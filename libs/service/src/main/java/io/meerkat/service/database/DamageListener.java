package io.meerkat.service.database;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;
import java.util.function.Consumer;

/** The pool passes every exception of its connections to this listener, so damage is noticed whichever query meets it. */
record DamageListener(Consumer<SQLException> onDamage) implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
        if (Damage.isShownBy(failure)) {
            onDamage.accept(failure);
        }
        return SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
}

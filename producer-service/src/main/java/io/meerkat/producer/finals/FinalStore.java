package io.meerkat.producer.finals;

import io.meerkat.model.message.Position;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The marks and ids, in the database and in the caller's transaction. */
final class FinalStore implements FirstFinals.Memory {
    private final JdbcClient jdbc;

    FinalStore(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public Optional<Position> highWater(long epoch) {
        return jdbc.sql("select log_offset, log_index from producer_high_water where epoch = ?")
                .param(epoch)
                .query((row, n) -> new Position(epoch, row.getLong(1), row.getInt(2)))
                .optional();
    }

    @Override
    public void raise(Position mark) {
        jdbc.sql("merge into producer_high_water key (epoch) values (?, ?, ?)")
                .params(mark.epoch(), mark.offset(), mark.index())
                .update();
    }

    @Override
    public boolean remember(String compositeId, long now) {
        return 1
                == jdbc.sql("insert into producer_composite_id select ?, ?"
                                + " where not exists (select 1 from producer_composite_id where id = ?)")
                        .params(compositeId, now, compositeId)
                        .update();
    }

    /** Returns how many ids it forgot. */
    int forget(long before, int atMost) {
        return jdbc.sql("delete from producer_composite_id where recorded_at < ? fetch first ? rows only")
                .params(before, atMost)
                .update();
    }
}

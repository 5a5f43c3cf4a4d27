package io.meerkat.sample.barn;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.testing.FollowerBuilder;
import io.meerkat.replication.testing.MemoryBookmarks;
import io.meerkat.service.MeerkatService;
import io.meerkat.service.database.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Schema;
import io.meerkat.service.definitions.FollowedKinds;
import java.time.Duration;
import org.springframework.context.annotation.Bean;

/** A small service for tests. It owns rules, and tallies the log's history records by model. */
@MeerkatService
public class BarnService {
    @Bean
    static Schema barnSchema() {
        return new Schema("barn");
    }

    @Bean
    static FollowedKinds barnKinds() {
        return FollowedKinds.of("barn", Kind.values());
    }

    @Bean
    Follower barnTallying(Followers followers, Database database, Bookmarks bookmarks, Tallies tallies) {
        return new FollowerBuilder(followers, new MemoryBookmarks(), "barn.tallies", Topic.LOG)
                .from(() -> bookmarks.load("barn.tallies"))
                .checkpoint(Duration.ofSeconds(30), bookmark -> bookmarks.save("barn.tallies", bookmark))
                .on(
                        LogRecord.History.class,
                        (history, delivery) -> database.write(() -> {
                            tallies.add(history.model());
                            bookmarks.save("barn.tallies", delivery.bookmark());
                        }))
                .register();
    }
}

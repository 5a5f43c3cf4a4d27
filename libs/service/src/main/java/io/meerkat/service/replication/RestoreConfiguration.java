package io.meerkat.service.replication;

import io.meerkat.replication.backup.Restore;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import io.meerkat.service.settings.Settings;
import java.nio.file.Path;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives every service {@code meerkat.restore}. */
@Configuration(proxyBeanMethods = false)
public class RestoreConfiguration {
    @Bean
    Restore restore(Settings settings, Followers followers, Replica replica) {
        Path file = settings.restore().isBlank() ? null : Path.of(settings.restore());
        return new Restore(file, settings.dataDir(), followers, replica);
    }
}

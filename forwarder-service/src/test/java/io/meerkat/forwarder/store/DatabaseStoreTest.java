package io.meerkat.forwarder.store;

import io.meerkat.service.database.Schema;
import io.meerkat.service.database.StorageConfiguration;
import io.meerkat.service.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;

class DatabaseStoreTest extends StoreContract {
    private final List<AnnotationConfigApplicationContext> contexts = new ArrayList<>();

    @TempDir
    Path folder;

    /** Only the storage beans, which start in a moment. */
    @Override
    ForwarderStore open() {
        var settings = new Binder(new MapConfigurationPropertySource(Map.of(
                        "meerkat.data-dir",
                        folder.resolve("data" + contexts.size()).toString())))
                .bindOrCreate("meerkat", Settings.class);
        var context = new AnnotationConfigApplicationContext();
        contexts.add(context);
        context.registerBean(Settings.class, () -> settings);
        context.registerBean(Schema.class, () -> new Schema("forwarder"));
        context.registerBean(JdbcClient.class, () -> JdbcClient.create(context.getBean(DataSource.class)));
        context.registerBean(
                JdbcTransactionManager.class, () -> new JdbcTransactionManager(context.getBean(DataSource.class)));
        context.register(StorageConfiguration.class, DatabaseStore.class);
        context.refresh();
        return context.getBean(ForwarderStore.class);
    }

    @AfterEach
    void close() {
        contexts.forEach(AnnotationConfigApplicationContext::close);
    }
}

package io.meerkat.service.database;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** The barn's database with no service around it, for tests in other packages. */
public final class OpenDatabase implements AutoCloseable {
    public final JdbcTemplate jdbc;
    public final Database database;
    public final Reopening reopening;
    private final DatabaseFile file;
    private final ConnectionPool pool;

    public OpenDatabase(Path folder) {
        file = DatabaseFile.in(folder);
        pool = file.open(List.of(new Schema("barn")));
        jdbc = new JdbcTemplate(pool);
        database = new Database(pool);
        reopening = new Reopening(file, pool);
    }

    @Override
    public void close() throws IOException {
        try (file) {
            pool.close();
        }
    }
}

package io.meerkat.sample.barn;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class Tallies {
    private final JdbcClient jdbc;

    Tallies(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    int total(String name) {
        return jdbc.sql("select total from barn_tally where name = ?")
                .param(name)
                .query(Integer.class)
                .optional()
                .orElse(0);
    }

    void add(String name) {
        jdbc.sql("merge into barn_tally key (name) values (?, ?)")
                .params(name, total(name) + 1)
                .update();
    }
}

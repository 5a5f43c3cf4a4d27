package io.meerkat.sample.barn;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "barn_tally")
class Tally {
    @Id
    String name;

    int total;

    protected Tally() {}

    Tally(String name) {
        this.name = name;
    }
}

package io.meerkat.sample.barn;

import org.springframework.data.repository.CrudRepository;

interface Tallies extends CrudRepository<Tally, String> {}

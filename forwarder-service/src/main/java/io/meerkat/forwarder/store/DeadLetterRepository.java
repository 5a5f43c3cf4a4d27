package io.meerkat.forwarder.store;

import org.springframework.data.repository.CrudRepository;

interface DeadLetterRepository extends CrudRepository<DeadLetterEntity, String> {}

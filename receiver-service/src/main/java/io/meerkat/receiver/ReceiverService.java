package io.meerkat.receiver;

import io.meerkat.model.definition.Kind;
import io.meerkat.support.MeerkatService;
import io.meerkat.support.definitions.DefinitionViews;
import io.meerkat.support.definitions.Definitions;
import org.springframework.context.annotation.Bean;

/** The papers' Receiver and Clock: decodes, validates, stamps and appends events, and writes a tick when idle. */
@MeerkatService
public class ReceiverService {
    @Bean
    Definitions receiverDefinitions(DefinitionViews views) {
        return views.open("receiver", Kind.INPUT);
    }
}

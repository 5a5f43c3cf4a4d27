package io.meerkat.sample.field;

import io.meerkat.model.definition.Kind;
import io.meerkat.service.MeerkatService;
import io.meerkat.service.database.Schema;
import io.meerkat.service.definitions.FollowedKinds;
import org.springframework.context.annotation.Bean;

/** A second service for tests, with routes that try out the web layer and a class name that the barn has too. */
@MeerkatService
public class FieldService {
    @Bean
    static Schema fieldSchema() {
        return new Schema("field");
    }

    @Bean
    static FollowedKinds fieldKinds() {
        return FollowedKinds.of("field", Kind.SINK);
    }
}

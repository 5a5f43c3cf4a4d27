package io.meerkat.producer.actions;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/actions")
class ActionController extends DefinitionController {
    ActionController(Definitions definitions) {
        super(definitions, Kind.ACTION);
    }
}

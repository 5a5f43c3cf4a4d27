package io.meerkat.web.openapi;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the two files that go with the OpenAPI documents. */
@RestController
class ApiFileController {
    @GetMapping("/v3/api-docs/definitions.schema.json")
    ResponseEntity<Resource> definitionsSchema() {
        return file("openapi/definitions.schema.json", "application/json");
    }

    /** Replaces springdoc's script, because that cannot set the options of Swagger UI that are functions. */
    @GetMapping("/swagger-ui/swagger-initializer.js")
    ResponseEntity<Resource> pageScript() {
        return file("openapi/swagger-initializer.js", "text/javascript;charset=UTF-8");
    }

    private static ResponseEntity<Resource> file(String path, String type) {
        return ResponseEntity.ok().contentType(MediaType.parseMediaType(type)).body(new ClassPathResource(path));
    }
}

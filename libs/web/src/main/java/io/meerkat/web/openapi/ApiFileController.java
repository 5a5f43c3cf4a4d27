package io.meerkat.web.openapi;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ApiFileController {
    @GetMapping("/v3/api-docs/definitions.schema.json")
    ResponseEntity<Resource> definitionsSchema() {
        return file(Schemas.OF_DEFINITIONS, "application/json");
    }

    /** In place of springdoc's, which can set none of Swagger UI's options that are functions. */
    @GetMapping("/swagger-ui/swagger-initializer.js")
    ResponseEntity<Resource> pageScript() {
        return file("openapi/swagger-initializer.js", "text/javascript;charset=UTF-8");
    }

    private static ResponseEntity<Resource> file(String path, String type) {
        return ResponseEntity.ok().contentType(MediaType.parseMediaType(type)).body(new ClassPathResource(path));
    }
}

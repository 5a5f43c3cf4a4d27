package io.meerkat.web.openapi;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Describes every service's routes, and serves the files that go with the description. */
@Configuration(proxyBeanMethods = false)
@Import({ApiDescription.class, RecordSchemas.class, ApiFileController.class})
public class OpenApiConfiguration {}

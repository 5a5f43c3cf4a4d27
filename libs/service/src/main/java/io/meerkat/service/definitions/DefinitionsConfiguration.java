package io.meerkat.service.definitions;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Provides {@link DefinitionViews}. */
@Configuration(proxyBeanMethods = false)
@Import(DefinitionViews.class)
public class DefinitionsConfiguration {}

package io.meerkat.support.definitions;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Provides {@link DefinitionViews}, and describes the definitions' routes. */
@Configuration(proxyBeanMethods = false)
@Import({DefinitionViews.class, DefinitionRoutesDescription.class})
public class DefinitionsConfiguration {}

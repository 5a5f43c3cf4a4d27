package io.meerkat.support;

import io.meerkat.support.backup.RestoreConfiguration;
import io.meerkat.support.definitions.DefinitionsConfiguration;
import io.meerkat.support.messaging.MessagingConfiguration;
import io.meerkat.support.metrics.MetricsConfiguration;
import io.meerkat.support.openapi.OpenApiConfiguration;
import io.meerkat.support.recovery.RecoveryConfiguration;
import io.meerkat.support.security.AccessConfiguration;
import io.meerkat.support.settings.Settings;
import io.meerkat.support.storage.StorageConfiguration;
import io.meerkat.support.trouble.TroubleConfiguration;
import io.meerkat.support.web.WebConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableConfigurationProperties(Settings.class)
@Import({
    AccessConfiguration.class,
    StorageConfiguration.class,
    RecoveryConfiguration.class,
    MessagingConfiguration.class,
    TroubleConfiguration.class,
    RestoreConfiguration.class,
    WebConfiguration.class,
    OpenApiConfiguration.class,
    DefinitionsConfiguration.class,
    MetricsConfiguration.class
})
class SupportConfiguration {}

package io.meerkat.jpa;

import java.util.Map;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.bytecode.enhance.spi.EnhancementContext;
import org.hibernate.bytecode.enhance.spi.Enhancer;
import org.hibernate.bytecode.spi.BasicProxyFactory;
import org.hibernate.bytecode.spi.BytecodeProvider;
import org.hibernate.bytecode.spi.ProxyFactoryFactory;
import org.hibernate.bytecode.spi.ReflectionOptimizer;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.property.access.spi.PropertyAccess;
import org.hibernate.proxy.ProxyFactory;
import org.hibernate.service.spi.ServiceContributor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Hibernate from loading Byte Buddy, which is nearly a thousand classes. The entities are final and refer to no others, so
 * none needs a proxy. Hibernate finds this class through {@code META-INF/services}.
 */
public final class NoGeneratedClasses implements ServiceContributor {
    static final BytecodeProvider PROVIDER = new Provider();

    @Override
    public void contribute(StandardServiceRegistryBuilder registry) {
        registry.addService(BytecodeProvider.class, PROVIDER);
    }

    @SuppressWarnings({"rawtypes", "removal"}) // As the interfaces declare them.
    private static final class Provider implements BytecodeProvider, ProxyFactoryFactory {
        @Override
        public ProxyFactoryFactory getProxyFactoryFactory() {
            return this;
        }

        @Override
        public ProxyFactory buildProxyFactory(SessionFactoryImplementor sessions) {
            throw new UnsupportedOperationException("an entity must be final");
        }

        @Override
        public BasicProxyFactory buildBasicProxyFactory(Class type) {
            throw new UnsupportedOperationException(type + " must be final");
        }

        @Override
        public @Nullable ReflectionOptimizer getReflectionOptimizer(
                Class type, String[] getters, String[] setters, Class[] types) {
            return null;
        }

        @Override
        public @Nullable ReflectionOptimizer getReflectionOptimizer(
                Class<?> type, Map<String, PropertyAccess> properties) {
            return null;
        }

        @Override
        public @Nullable Enhancer getEnhancer(EnhancementContext context) {
            return null;
        }
    }
}

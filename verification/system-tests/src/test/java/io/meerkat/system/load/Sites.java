package io.meerkat.system.load;

import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Replicas;
import io.meerkat.system.deployment.Site;
import java.util.function.Consumer;

/** New sites, on the shipped flags and settings, that are ready and whose leases are held. */
final class Sites {
    private Sites() {}

    static Site fiveServices(String name, String... settings) {
        return fiveServices(Release.THIS, name, settings);
    }

    static Site fiveServices(Release release, String name, String... settings) {
        return start(new Replicas("bench/" + release.folder(name), PrivateBroker::single, settings).from(release));
    }

    static Site standalone(String name, String... settings) {
        return standalone(Release.THIS, name, settings);
    }

    static Site standalone(Release release, String name, String... settings) {
        return start(new OneProcess("bench/" + release.folder(name) + "-standalone", settings).from(release));
    }

    /** Through the launcher, with no flags of the user's. */
    static Site launched(String name) {
        return launched(Release.THIS, name);
    }

    static Site launched(Release release, String name) {
        var up = new OneProcess("bench/" + release.folder(name) + "-launched");
        return start(up.from(release), unused -> up.startAsLaunched());
    }

    private static Site start(Deployment deployment) {
        return start(deployment, Deployment::startAsShipped);
    }

    private static Site start(Deployment deployment, Consumer<Deployment> starter) {
        var site = new Site(deployment);
        try {
            starter.accept(deployment);
            site.settle();
            return site;
        } catch (RuntimeException | AssertionError e) {
            site.close();
            throw e;
        }
    }
}

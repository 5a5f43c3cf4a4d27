package io.meerkat.connectors.http;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Chooses a proxy by Java's settings. The proxy looks a name up, so only a host that is an address can be guarded here. */
final class Proxies extends SystemDefaultRoutePlanner {
    private static final String NUMBER = "(0x\\p{XDigit}*|\\d+)";
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    /** Proxies also take such as {@code 2130706433} and {@code 0177.0.0.1} for addresses, and not all for the same one. */
    private static final Pattern NUMBERS = Pattern.compile("(?i)(" + NUMBER + "\\.){0,3}" + NUMBER + "\\.?");

    private static final Pattern IPV4 = Pattern.compile("(" + OCTET + "\\.){3}" + OCTET);

    Proxies() {
        // Without a selector of its own, the library asks Java's each time.
        super(null);
    }

    @Override
    protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) throws HttpException {
        HttpHost proxy = super.determineProxy(target, context);
        if (proxy != null) {
            guard(target.getHostName());
        }
        return proxy;
    }

    private static void guard(String host) {
        if (host.contains(":") || IPV4.matcher(host).matches()) {
            try {
                Network.permitted(host, InetAddress.getByName(host));
            } catch (UnknownHostException e) {
                throw new InvalidCallException(host + " is not an address that a proxy can be given");
            }
        } else if (NUMBERS.matcher(host).matches()) {
            throw new InvalidCallException(
                    "a proxy could take " + host + " for a link-local address; write it like 192.0.2.1");
        }
    }
}

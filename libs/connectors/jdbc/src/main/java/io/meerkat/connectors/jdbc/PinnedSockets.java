package io.meerkat.connectors.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.Properties;
import javax.net.SocketFactory;

/**
 * Makes sockets that connect to one address, whichever they are asked for. PostgreSQL's driver would try only a host's
 * first, and needs the host's name in its URL to check a certificate. It makes this factory by name.
 */
public final class PinnedSockets extends SocketFactory {
    static final String ADDRESS = "socketFactoryArg";

    private final InetAddress address;

    public PinnedSockets(Properties settings) throws UnknownHostException {
        address = InetAddress.getByName(settings.getProperty(ADDRESS));
    }

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public void connect(SocketAddress asked, int timeoutMillis) throws IOException {
                super.connect(new InetSocketAddress(address, ((InetSocketAddress) asked).getPort()), timeoutMillis);
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return new Socket(address, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return new Socket(address, port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        return new Socket(address, port, local, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
        return new Socket(address, port, local, localPort);
    }
}

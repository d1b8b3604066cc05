import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;

/** /small takes a lock briefly, /reload has another thread hold it, and /garbage feeds the collector. */
public class Server {
    static final Object settings = new Object();
    static final Object[] cache = new Object[1_000_000];

    static void reply(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(204, -1);
        exchange.close();
    }

    static void reload() {
        synchronized (settings) {
            for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end; ) continue;
        }
    }

    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])), 64);

        server.createContext("/small", exchange -> {
            synchronized (settings) {
                cache[0] = exchange.getRequestURI();
            }
            reply(exchange);
        });
        server.createContext("/reload", exchange -> {
            new Thread(Server::reload, "reloader").start();
            reply(exchange);
        });
        server.createContext("/garbage", exchange -> {
            for (int i = 0; i < 2000; i++) cache[ThreadLocalRandom.current().nextInt(cache.length)] = new byte[64];
            reply(exchange);
        });
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
    }
}

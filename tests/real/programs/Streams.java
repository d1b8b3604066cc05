import java.util.stream.LongStream;

/** Streams sequential|parallel [ROUNDS]: counts primes. */
public class Streams {
    static boolean isPrime(long n) {
        for (long d = 2; d * d <= n; d++) if (n % d == 0) return false;
        return true;
    }

    public static void main(String[] args) {
        for (int round = 0; round < (args.length > 1 ? Integer.parseInt(args[1]) : 4); round++) {
            LongStream numbers = LongStream.range(100_000_000, 100_040_000);
            System.out.println((args[0].equals("parallel") ? numbers.parallel() : numbers).filter(Streams::isPrime).count());
        }
    }
}

package dev.sandglass.e2e.guest;

import java.time.Duration;
import java.time.Instant;

/**
 * Prints the date, then the length and the CPU time of a sleep of one second, in milliseconds. The JVM's own work can
 * fall into a sleep, so that is the idlest of up to three.
 */
public final class TimedSleep {
    private static final int SLEEPS = 3;
    private static final Duration IDLE = Duration.ofMillis(100);

    private record Sleep(Duration length, Duration cpu) {}

    private TimedSleep() {}

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println(Instant.now());
        sleep(1); // Loads the classes that the measuring needs.
        Sleep idlest = sleep(1000);
        for (int i = 1; i < SLEEPS && idlest.cpu().compareTo(IDLE) > 0; i++) {
            Sleep next = sleep(1000);
            idlest = next.cpu().compareTo(idlest.cpu()) < 0 ? next : idlest;
        }
        System.out.println(idlest.length().toMillis());
        System.out.println(idlest.cpu().toMillis());
    }

    private static Sleep sleep(long millis) throws InterruptedException {
        Duration cpuBefore = cpu();
        long start = System.nanoTime();
        Thread.sleep(millis);
        return new Sleep(Duration.ofNanos(System.nanoTime() - start), cpu().minus(cpuBefore));
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}

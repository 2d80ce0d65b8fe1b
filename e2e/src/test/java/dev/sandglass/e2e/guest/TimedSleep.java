package dev.sandglass.e2e.guest;

import java.time.Duration;
import java.time.Instant;

/** Prints the date, then the length and the CPU time of a sleep of one second, in milliseconds. */
public final class TimedSleep {
    private TimedSleep() {}

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println(Instant.now());
        Duration cpuBefore = cpu();
        long start = System.nanoTime();
        Thread.sleep(1000);
        System.out.println(Duration.ofNanos(System.nanoTime() - start).toMillis());
        System.out.println(cpu().minus(cpuBefore).toMillis());
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}

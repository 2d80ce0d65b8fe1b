package dev.sandglass.node.clock;

import dev.sandglass.api.clock.Timeline;
import java.time.Duration;

/**
 * Where a SandboxClock is.
 *
 * @param clock its name
 * @param era differs after each set, and for another clock of that name. Within one, the date never goes back
 * @param base without the advance
 */
public record SharedLine(String clock, String era, Timeline base, Duration advanced) {}

package dev.sandglass.node.storage;

import java.util.Map;

/**
 * A snapshot's data, complete and durable.
 *
 * @param digest of its manifest, and so of every file and fact
 */
public record Stored(String digest, long sizeBytes, boolean inBucket, Map<String, String> facts) {}

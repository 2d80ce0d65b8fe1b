package dev.sandglass.node.snapshot.data;

import java.util.Map;

/**
 * A snapshot's data, complete and durable.
 *
 * @param digest of its manifest, and so of every file and fact
 */
public record StoredSnapshot(String digest, long sizeBytes, boolean inBucket, Map<String, String> facts) {}

package dev.sandglass.node.snapshot.bucket;

import java.net.URI;

/**
 * All that it takes to reach a bucket.
 *
 * @param root what the keys of this cluster begin with, up to and with a slash
 */
public record BucketAddress(
        URI endpoint, String region, String name, String root, boolean pathStyle, Identity identity, Route route) {
    @Override
    public String toString() {
        return "bucket " + name + " at " + endpoint + (route.proxy() == null ? "" : " through " + route.proxy());
    }
}

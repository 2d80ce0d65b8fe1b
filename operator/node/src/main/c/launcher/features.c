// Tells containerd what the runtime can do, which it passes on to the kubelet.
#include <stdio.h>

#include "launcher.h"

// Not runsc's answer: containerd asks once, at its start, and that must hold for every engine that a pod may get.
// So it has no mount option "rro", which gVisor 20240729 lacks, and no user namespace, which the agent has not proved.
// containerd reads "linux" without looking whether it is there.
int print_features(void) {
  static const char FEATURES[] =
      "{\"ociVersionMin\":\"1.0.0\",\"ociVersionMax\":\"1.1.0\",\"linux\":{"
      "\"namespaces\":[\"cgroup\",\"ipc\",\"mount\",\"network\",\"pid\",\"uts\"],"
      "\"mountExtensions\":{\"idmap\":{\"enabled\":false}}}}";
  if (puts(FEATURES) < 0 || fflush(stdout) != 0) fail("cannot print the features: %m");
  return 0;
}

package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.ObjectGraphs;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the processes that hold a file or a socket of a saved kernel, by following pointers backwards, a step each walk. */
final class Holders implements Visitor {
    private static final int MAX_STEPS = 12;
    private static final int MAX_OBJECTS = 10_000;
    private static final int MAX_NAMES = 5;
    private static final String NAME = "image.Name";
    private static final String START = "startTime.ns";
    private static final Pattern OF_A_TASK = Pattern.compile("kernel\\.Task\\.(fdTable|fsContext|image)");

    /** Any other pointer leads through a filesystem or the network stack, and so to every process. */
    private static final Pattern TOWARDS_A_TASK = Pattern.compile("\\.|gofer\\.dentry\\.parent|mm\\..*"
            + "|kernel\\.(FDTable|FSContext)\\..*|.*(FD|[fF]ileDescription|\\.sock)\\..*");

    private record Task(String name, long start) {}

    private final Set<Long> held;
    private final Set<Long> holders = new HashSet<>();
    private final Map<Long, Long> heldByTask = new HashMap<>();

    /** Threads share what they hold, and the oldest has the process's name. */
    private final Map<Long, Task> oldestByHeld = new HashMap<>();

    private Holders(Set<Long> held) {
        this.held = held;
    }

    /** The names of the nearest few. The guest has chosen them, so only plain characters are kept. */
    static List<String> of(Path stateFile, long object) throws IOException {
        Set<Long> seen = new HashSet<>(Set.of(object));
        Holders step = new Holders(Set.of(object));
        for (int count = 0; count < MAX_STEPS && !step.held.isEmpty(); count++) {
            ObjectGraphs.walk(stateFile, step);
            if (!step.oldestByHeld.isEmpty()) {
                return step.oldestByHeld.values().stream()
                        .map(task -> task.name().replaceAll("[^\\p{Graph} ]", "?"))
                        .distinct()
                        .sorted()
                        .limit(MAX_NAMES)
                        .toList();
            }
            step.holders.removeIf(holder -> !seen.add(holder));
            step = new Holders(step.holders);
        }
        return List.of();
    }

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of("kernel.Task", Set.of(NAME, START));
    }

    @Override
    public void refers(long from, String type, String field, long to) {
        if (!held.contains(to) || holders.size() + heldByTask.size() > MAX_OBJECTS) {
            return;
        }
        String member = type + "." + field;
        if (OF_A_TASK.matcher(member).matches()) {
            heldByTask.put(from, to);
        } else if (TOWARDS_A_TASK.matcher(member).matches()) {
            holders.add(from);
        }
    }

    @Override
    public void visit(Struct task) {
        Long what = heldByTask.get(task.object());
        if (what != null) {
            oldestByHeld.merge(
                    what,
                    new Task(task.text(NAME), task.number(START)),
                    (first, second) -> second.start() < first.start() ? second : first);
        }
    }
}

package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the processes that an exec session has left running in the background.
 *
 * <p>A restore kills whatever descends from an exec, because its caller is gone. But a daemon has been adopted by its
 * container, and is as much a part of the snapshot as any other process.
 */
final class Daemons implements Visitor {
    /** The origin of a task that no exec has started. */
    static final long ORDINARY = 0;

    private static final int MAX_TASKS = 100_000;
    private static final String ORIGIN = "Origin";
    private static final String PARENT = "taskNode.parent";

    private record Task(long parent, Struct.Value origin) {}

    private final Map<Long, Task> fromExec = new HashMap<>();

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of("kernel.Task", Set.of(ORIGIN, PARENT));
    }

    @Override
    public void visit(Struct task) throws IOException {
        Struct.Value origin = task.fields().get(ORIGIN);
        if (origin != null && origin.signed() && origin.number() != ORDINARY) {
            fromExec.put(task.object(), new Task(task.number(PARENT), origin));
        }
        if (fromExec.size() > MAX_TASKS) {
            throw new StateFileException("it holds more than " + MAX_TASKS + " tasks");
        }
    }

    /** The origins of the tasks whose line of parents leads out of their exec session, once the walk is over. */
    Stream<Struct.Value> origins() {
        Map<Long, List<Long>> children = new HashMap<>();
        Deque<Long> adopted = new ArrayDeque<>();
        fromExec.forEach((id, task) -> {
            if (fromExec.containsKey(task.parent())) {
                children.computeIfAbsent(task.parent(), any -> new ArrayList<>())
                        .add(id);
            } else if (task.parent() != 0) {
                adopted.add(id);
            }
        });
        Stream.Builder<Struct.Value> origins = Stream.builder();
        while (!adopted.isEmpty()) {
            Long id = adopted.remove();
            origins.add(Objects.requireNonNull(fromExec.get(id)).origin());
            adopted.addAll(children.getOrDefault(id, List.of()));
        }
        return origins.build();
    }
}

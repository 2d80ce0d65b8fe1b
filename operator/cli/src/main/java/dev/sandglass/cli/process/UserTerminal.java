package dev.sandglass.cli.process;

import dev.sandglass.client.internal.guest.Invocation;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terminal on stdin, which stty reads and sets, since Java cannot. */
public final class UserTerminal implements Invocation.Terminal, AutoCloseable {
    private static final Invocation.Size USUAL_SIZE = new Invocation.Size(80, 24);

    private final boolean present;
    private final @Nullable Cleanup restoration;

    private UserTerminal(boolean present, @Nullable Cleanup restoration) {
        this.present = present;
        this.restoration = restoration;
    }

    /** With {@code raw}, each key goes to the guest as it is, Ctrl-C included, until this is closed. */
    public static UserTerminal open(boolean present, boolean raw) {
        if (!raw) {
            return new UserTerminal(present, null);
        }
        String settings = stty("-g");
        Cleanup restoration = new Cleanup(() -> stty(settings));
        stty("raw", "-echo");
        return new UserTerminal(present, restoration);
    }

    @Override
    public void reportSize(Consumer<Invocation.Size> listener) {
        listener.accept(size());
        if (present) {
            onResize(() -> listener.accept(size()));
        }
    }

    @Override
    public void close() {
        if (restoration != null) {
            restoration.run();
        }
    }

    private Invocation.Size size() {
        return present ? sizeOfStdin().orElse(USUAL_SIZE) : USUAL_SIZE;
    }

    private static Optional<Invocation.Size> sizeOfStdin() {
        Matcher size = Pattern.compile("([1-9]\\d{0,4}) ([1-9]\\d{0,4})").matcher(stty("size"));
        return size.matches()
                ? Optional.of(new Invocation.Size(Integer.parseInt(size.group(2)), Integer.parseInt(size.group(1))))
                : Optional.empty();
    }

    // By reflection, because javac warns of sun.misc.Signal in a way that cannot be suppressed.
    private static void onResize(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance("WINCH"),
                            MethodHandleProxies.asInterfaceInstance(
                                    handler, MethodHandles.dropArguments(run, 0, signal)));
        } catch (ReflectiveOperationException e) {
            // On a runtime without it, the guest's terminal keeps its first size.
        }
    }

    /** Empty where there is no stty, so that the terminal is used as it is. */
    private static String stty(String... arguments) {
        try {
            Process stty = new ProcessBuilder(Stream.concat(Stream.of("stty"), Stream.of(arguments))
                            .toList())
                    .redirectInput(ProcessBuilder.Redirect.INHERIT)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return new String(stty.getInputStream().readAllBytes(), StandardCharsets.US_ASCII).strip();
        } catch (IOException e) {
            return "";
        }
    }
}

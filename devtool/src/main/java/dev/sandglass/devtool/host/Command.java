package dev.sandglass.devtool.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A program to run on this machine, with a deadline. Nothing happens before {@link #run} or {@link #output}. */
public final class Command {
    private final ProcessBuilder builder = new ProcessBuilder();
    private String input = "";
    private Duration timeout = Duration.ofMinutes(10);

    private Command() {}

    /** Each word is taken by its {@code toString}, so paths and numbers will do. */
    public static Command of(Object... words) {
        return new Command().with(words);
    }

    public Command with(Object... words) {
        return withAll(List.of(words));
    }

    public Command withAll(List<?> words) {
        words.forEach(word -> builder.command().add(word.toString()));
        return this;
    }

    public Command env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    public Command in(Path folder) {
        builder.directory(folder.toFile());
        return this;
    }

    public Command input(String text) {
        input = text;
        return this;
    }

    public Command input(Path file) {
        builder.redirectInput(file.toFile());
        return this;
    }

    /** Lets the user watch its standard error, which then is no part of the result. */
    public Command showingErrors() {
        builder.redirectError(ProcessBuilder.Redirect.INHERIT);
        return this;
    }

    public Command timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** Runs the command, which must succeed, and returns its stdout without the white space around it. */
    public String output() {
        Result result = run();
        if (!result.succeeded()) {
            throw new Failure("`%s` ended with code %d: %s"
                    .formatted(this, result.exitCode(), result.output().strip()));
        }
        return result.stdout().strip();
    }

    /** Runs the command, whatever its exit code. */
    public Result run() {
        Process process = start();
        Future<String> stdout = inBackground(() -> read(process.getInputStream()));
        Future<String> stderr = inBackground(() -> read(process.getErrorStream()));
        Future<?> feeding = inBackground(() -> feed(process));
        try {
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new TimeoutException();
            }
            return new Result(process.exitValue(), stdout.get(1, TimeUnit.MINUTES), stderr.get(1, TimeUnit.MINUTES));
        } catch (TimeoutException e) {
            throw new Failure("`%s` did not end within %d s".formatted(this, timeout.toSeconds()), e);
        } catch (ExecutionException e) {
            throw new Failure("cannot read the output of `%s`: %s".formatted(this, e.getCause()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("`%s` was interrupted".formatted(this), e);
        } finally {
            feeding.cancel(true);
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
    }

    /** Starts the command and leaves its streams and its end to the caller. */
    public Process start() {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new Failure("cannot start `%s`: %s".formatted(this, e.getMessage()), e);
        }
    }

    /** As {@link #start}, with both output streams appended to a file. */
    public Process start(Path log) {
        builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        return start();
    }

    private Process feed(Process process) throws IOException {
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(UTF_8));
        }
        return process;
    }

    private static String read(InputStream stream) throws IOException {
        try (stream) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "command-stream");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    @Override
    public String toString() {
        return String.join(" ", builder.command());
    }
}

package dev.sandglass.e2e.guest;

/** Shows that the classes of this package reach the JVM image and start there. They may use only the JDK. */
public final class Hello {
    private Hello() {}

    public static void main(String[] arguments) {
        System.out.println("hello");
    }
}

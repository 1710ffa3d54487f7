package io.holdfast.chaos.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
    private Dice() {}

    static <T> T one(List<T> choices, SplittableRandom dice) {
        return choices.get(dice.nextInt(choices.size()));
    }

    /** From one to {@code most} different ones. */
    static <T> List<T> some(List<T> choices, int most, SplittableRandom dice) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, new Random(dice.nextLong()));
        return shuffled.subList(0, 1 + dice.nextInt(Math.min(most, choices.size())));
    }
}

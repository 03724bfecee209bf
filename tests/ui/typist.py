"""Typing at a set pace. The page tells a word from shortcuts by the time between keys, which a stall would lengthen."""

from contextlib import contextmanager

FOLLOW_THE_KEYS = """(gap) => {
  const { setTimeout } = window;
  let [now, isTyping] = [performance.now(), true];
  const tick = () => { now += gap; };
  window.addEventListener("keydown", tick, true);
  Object.defineProperty(KeyboardEvent.prototype, "timeStamp", { configurable: true, get: () => now });
  window.setTimeout = (run, ms = 0) => {
    const due = now + ms;
    const timer = setInterval(() => { // which clearTimeout stops too
      if (isTyping && now < due) return;
      clearInterval(timer);
      run();
    }, ms);
    return timer;
  };
  return {
    end() {
      isTyping = false;
      window.removeEventListener("keydown", tick, true);
      delete KeyboardEvent.prototype.timeStamp;
      window.setTimeout = setTimeout;
    },
  };
}"""


@contextmanager
def steady_pace(page, gap=0):
    """Inside the block, keys are `gap` milliseconds apart for the page, and no new timer runs ahead of them."""
    clock = page.evaluate_handle(FOLLOW_THE_KEYS, gap)
    yield
    clock.evaluate("(clock) => clock.end()")


def type_steadily(page, text, gap=0):
    with steady_pace(page, gap):
        page.keyboard.type(text, delay=gap)

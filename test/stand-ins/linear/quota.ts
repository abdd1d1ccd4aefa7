const hour = 3_600_000;

/** An API key's hourly allowance, which refills steadily and is full at `resetAt`. Set a `remaining` count to run it dry. */
export function createQuota() {
  const limits = { requests: 2500, complexity: 3_000_000 };
  const refilledAt = { requests: Date.now(), complexity: Date.now() };
  return {
    limits,
    remaining: { ...limits },
    resetAt: Date.now() + hour,
    /** Charges one request, or returns false if the allowance does not cover it. */
    spend(complexity: number): boolean {
      if (Date.now() >= this.resetAt) Object.assign(this, { remaining: { ...limits }, resetAt: Date.now() + hour });
      for (const [name, limit] of Object.entries(limits)) {
        const gained = Math.floor(((Date.now() - refilledAt[name]) * limit) / hour);
        this.remaining[name] = Math.min(limit, this.remaining[name] + gained);
        refilledAt[name] += (gained * hour) / limit;
      }
      if (this.remaining.requests < 1 || this.remaining.complexity < complexity) return false;
      this.remaining.requests -= 1;
      this.remaining.complexity -= complexity;
      return true;
    },
    headers(): Record<string, number> {
      const entries = Object.entries(limits).flatMap(([name, limit]) => [
        [`x-ratelimit-${name}-limit`, limit],
        [`x-ratelimit-${name}-remaining`, this.remaining[name]],
        [`x-ratelimit-${name}-reset`, this.resetAt],
      ]);
      return Object.fromEntries(entries);
    },
  };
}

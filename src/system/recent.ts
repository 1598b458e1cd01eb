/** Keeps the values of the keys that were used last, so that a resident process does not grow. */
export class RecentMap<Value> {
  private readonly values = new Map<string, Value>();

  get(key: string): Value | undefined {
    const value = this.values.get(key);
    return value && this.set(key, value);
  }

  set(key: string, value: Value): Value {
    const { values } = this;
    values.delete(key);
    values.set(key, value);
    if (values.size > MAX_KEYS) values.delete(values.keys().next().value as string);
    return value;
  }
}

const MAX_KEYS = 64;

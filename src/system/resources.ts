export interface Resource {
  close?(): unknown;
}

/**
 * What one session has open: connections, threads, processes and indexes. Modules and plans hold none of these, so two
 * runs in one process, even of one plan, cannot close or reuse each other's.
 */
export class Resources {
  private readonly open = new Map<unknown, Resource>();

  /** The resource that belongs to `owner`, such as a tool, an agent or an origin. The first call opens it, and `close` calls its `close` if it has one. */
  of<T extends object>(owner: unknown, open: () => T): T {
    let resource = this.open.get(owner) as T | undefined;
    if (!resource) {
      resource = open();
      this.open.set(owner, resource);
    }
    return resource;
  }

  async close(): Promise<void> {
    const all = [...this.open.values()];
    this.open.clear();
    await Promise.all(all.map((resource) => resource.close?.()));
  }
}

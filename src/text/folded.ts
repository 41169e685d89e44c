/** A name in a form in which letter case and outer spaces do not count, so that ` Gold` matches `gold`. */
export function folded(name: string): string {
  return name.trim().normalize().toLowerCase();
}

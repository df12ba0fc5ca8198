/** The user's names for the indices that the mathematics works with. */
export interface Labels {
  readonly states: readonly string[];
  readonly actions: readonly string[];
}

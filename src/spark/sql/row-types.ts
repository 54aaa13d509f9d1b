/** How each step of a DataFrame changes the type of its rows. */

/** A value as `collect` gives it. */
export type Cell = null | boolean | number | string | Cell[] | { [member: string]: Cell };

/** The rows of a source whose type the caller did not state. */
export type AnyRow = Record<string, Cell>;

export type Name<Row> = keyof Row & string;
export type NullIn<T> = Extract<T, null>;

/** Flattens an intersection type, so that editors and errors show one plain object. */
export type Flat<T> = { [K in keyof T]: T[K] } & {};

/** The type that `collect` returns for a JavaScript value that was passed in. */
export type Stored<T> = T extends null | undefined
  ? null
  : T extends boolean
    ? boolean
    : T extends number
      ? number
      : T extends bigint
        ? number | string
        : T extends string | Date | Uint8Array
          ? string
          : T extends readonly (infer Item)[]
            ? Stored<Item>[]
            : { -readonly [K in keyof T]-?: Stored<T[K]> | (undefined extends T[K] ? null : never) };

export type With<Row, More> = Flat<Omit<Row, keyof More> & More>;

export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti';

type Padded<Row, Type, When> = Type extends When ? { [K in keyof Row]: Row[K] | null } : Row;

/** `Key` names the columns that the two sides share, and that the result has once. */
export type Joined<Left, Right, Type, Key extends keyof Left & keyof Right = never> = Type extends
  'semi' | 'anti'
  ? Left
  : Flat<
      {
        [K in Key]: Type extends 'right' ? Right[K] : Type extends 'full' ? Left[K] | Right[K] : Left[K];
      } & Padded<Omit<Left, Key>, Type, 'right' | 'full'> &
        Padded<Omit<Right, Key>, Type, 'left' | 'full'>
    >;

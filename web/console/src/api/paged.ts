import { useInfiniteQuery, type QueryKey, type UseInfiniteQueryResult } from '@tanstack/react-query';

export const pageSize = 50;

/** Reads a list a page at a time. `load` is given the last row of the page before and how many there are so far, and `data` is all rows so far. */
export function usePaged<Row>(
  queryKey: QueryKey,
  load: (last: Row | undefined, offset: number) => Promise<Row[]>,
  { size = pageSize, refetchInterval }: { size?: number; refetchInterval?: number } = {},
): UseInfiniteQueryResult<Row[]> {
  return useInfiniteQuery({
    queryKey,
    refetchInterval,
    initialPageParam: { offset: 0 } as { last?: Row; offset: number },
    queryFn: async ({ pageParam }) => (await load(pageParam.last, pageParam.offset)) ?? [],
    getNextPageParam: (page, pages) => (page.length < size ? undefined : { last: page.at(-1), offset: pages.length * size }),
    select: ({ pages }) => pages.flat(),
  });
}

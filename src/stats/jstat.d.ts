declare module 'jstat' {
  const jStat: {
    studentt: { inv(probability: number, freedom: number): number };
    normal: { inv(probability: number, mean: number, sd: number): number };
  };
  export default jStat;
}

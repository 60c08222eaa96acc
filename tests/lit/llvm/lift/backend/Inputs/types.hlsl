// What the tests need of hlsl.h, which not every clang comes with.
typedef unsigned int uint;
typedef unsigned short uint16_t;
typedef long int64_t;
#define VECTORS(T) typedef vector<T, 2> T##2; typedef vector<T, 3> T##3; typedef vector<T, 4> T##4;
VECTORS(bool) VECTORS(int) VECTORS(uint) VECTORS(half) VECTORS(float) VECTORS(double)
